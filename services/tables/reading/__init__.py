"""From uploaded bytes to one `Table`, whatever the kind of file."""
