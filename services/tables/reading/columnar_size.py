"""The sizes that Parquet and Arrow files declare. Polars unpacks a file without telling them."""

import io
from collections.abc import Iterator
from struct import unpack_from
from typing import Any, NamedTuple


class Size(NamedTuple):
    rows: int
    columns: int
    # More than rows × columns if cells hold lists.
    cells: int
    unpacked: int


def measure_parquet(content: bytes) -> Size:
    """The numbers are those of the fields of FileMetaData in the format's parquet.thrift."""
    (length,) = unpack_from("<I", content, len(content) - 8)
    if not content.endswith(b"PAR1"):
        raise ValueError("the file is cut short")
    footer = _read_thrift(io.BytesIO(content[-8 - length : -8]), 12)
    chunks = [column[3] for group in footer[4] for column in group[1]]
    rows = max(footer[3], sum(abs(group[3]) for group in footer[4]))
    cells, unpacked = (sum(abs(chunk[field]) for chunk in chunks) for field in (5, 6))
    return Size(rows, len(footer[2]) - 1, cells, unpacked)


def _read_thrift(source: io.BytesIO, kind: int) -> Any:
    """A value in Thrift's compact protocol. A structure is a dict by field number."""
    if kind in (4, 5, 6):
        zigzag = _read_varint(source)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind in (1, 2, 3, 7):
        return source.read(8 if kind == 7 else 1)[0]
    if kind == 8:
        return source.read(_read_varint(source))
    if kind in (9, 10):
        count, item = divmod(source.read(1)[0], 16)
        count = _read_varint(source) if count == 15 else count
        return [_read_thrift(source, item) for _ in range(count)]
    if kind != 12:
        raise ValueError("the footer is damaged")
    fields, number = {}, 0
    while head := source.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _read_thrift(source, 4)
        fields[number] = kind == 1 if kind in (1, 2) else _read_thrift(source, kind)
    return fields


def _read_varint(source: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = source.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def measure_arrow(content: bytes) -> Size:
    """The numbers are those of the fields of the tables in the format's Message.fbs."""
    rows = columns = cells = unpacked = 0
    for message, body in _messages(content):
        kind, batch = message.number(1, "B"), message.table(2)
        if kind == 1:
            continue
        # A dictionary's values are a batch inside it.
        batch = batch.table(1) if kind == 2 else batch
        rows += batch.number(0, "Q") if kind == 3 else 0
        columns = max(columns, len(batch.vector(1, 16)))
        cells += sum(unpack_from("<Q", content, node)[0] for node in batch.vector(1, 16))
        for buffer in batch.vector(2, 16):
            offset, length = unpack_from("<QQ", content, buffer)
            # A compressed buffer opens with its full length.
            compressed = length and batch.find(3)
            unpacked += max(
                length, unpack_from("<q", content, body + offset)[0] if compressed else 0
            )
    return Size(rows, columns, cells, unpacked)


def _messages(content: bytes) -> Iterator[tuple["_Flatbuffer", int]]:
    """Each message, and where its body starts. A file lists them in a footer; a stream does not."""

    def read(at: int) -> tuple[_Flatbuffer, int]:
        at += 4 * content.startswith(b"\xff" * 4, at)
        return _Flatbuffer.at(content, at + 4), at + 4 + unpack_from("<I", content, at)[0]

    if content.startswith(b"ARROW1"):
        (length,) = unpack_from("<I", content, len(content) - 10)
        if not content.endswith(b"ARROW1"):
            raise ValueError("the file is cut short")
        footer = _Flatbuffer.at(content, len(content) - 10 - length)
        for block in (*footer.vector(2, 24), *footer.vector(3, 24)):
            yield read(unpack_from("<Q", content, block)[0])
        return
    position = 0
    while content[position + 4 : position + 8].strip(b"\0"):
        message, body = read(position)
        yield message, body
        position = body + message.number(3, "Q")


class _Flatbuffer(NamedTuple):
    content: bytes
    start: int

    @classmethod
    def at(cls, content: bytes, pointer: int) -> "_Flatbuffer":
        return cls(content, pointer + unpack_from("<I", content, pointer)[0])

    def find(self, field: int) -> int:
        """Where the field is, or 0 if it is left out."""
        index = self.start - unpack_from("<i", self.content, self.start)[0]
        listed = 4 + 2 * field < unpack_from("<H", self.content, index)[0]
        offset: int = unpack_from("<H", self.content, index + 4 + 2 * field)[0] if listed else 0
        return offset and self.start + offset

    def number(self, field: int, code: str) -> int:
        return (at := self.find(field)) and int(unpack_from(f"<{code}", self.content, at)[0])

    def table(self, field: int) -> "_Flatbuffer":
        return self.at(self.content, self.find(field))

    def vector(self, field: int, item_size: int) -> range:
        """Where each item is."""
        if not self.find(field):
            return range(0)
        start = self.table(field).start + 4
        end = start + item_size * unpack_from("<I", self.content, start - 4)[0]
        return range(start, min(end, len(self.content)), item_size)
