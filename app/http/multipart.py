"""The parts of a multipart/form-data body."""

from io import BytesIO

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

from services.errors import InvalidRequestError, shorten
from services.job import check_limit
from services.tables.uploads import Upload

_MOST_FIELDS = 5_000


def read_parts(content_type: bytes, body: bytes) -> list[tuple[str, str | Upload]]:
    kind, options = parse_options_header(content_type)
    if kind != b"multipart/form-data" or not options.get(b"boundary"):
        raise InvalidRequestError(
            "invalid_form",
            "This operation takes multipart/form-data, as curl sends with -F files=@name.csv.",
            "files",
        )
    parts: list[tuple[str, str | Upload]] = []
    ended, files = [], 0

    def on_field(field: Field) -> None:
        if len(parts) > _MOST_FIELDS + files:
            raise InvalidRequestError(
                "invalid_form", f"The form has more than {_MOST_FIELDS:,} fields."
            )
        parts.append((_text(field.field_name), _text(field.value)))

    def on_file(file: File) -> None:
        nonlocal files
        files += 1
        check_limit("max_files", files, "files or more", "files")
        assert isinstance(file.file_object, BytesIO)
        upload = Upload(shorten(_text(file.file_name)), file.file_object.getvalue())
        parts.append((_text(file.field_name), upload))

    try:
        parser = FormParser(
            kind.decode(),
            on_field,
            on_file,
            lambda: ended.append(True),
            options[b"boundary"],
            config={"MAX_MEMORY_FILE_SIZE": len(body)},
        )
        parser.write(body)
    except (FormParserError, ValueError) as error:
        raise InvalidRequestError(
            "invalid_form", f"The form cannot be read: {shorten(str(error))}."
        ) from None
    if not ended:
        raise InvalidRequestError("invalid_form", "The form stops before its closing boundary.")
    return parts


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")
