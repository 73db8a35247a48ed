"""How much an import takes. Each limit is far above real files, and keeps memory bounded."""

MEGABYTE = 2**20

ROW_BYTES = MEGABYTE
COLUMNS = 2_000
JSON_BYTES = 64 * MEGABYTE
JSON_VALUES = 5_000_000
JSON_DEPTH = 50
WORKBOOK_BYTES = 1024 * MEGABYTE
WORKBOOK_CELLS = 30_000_000

UNPACKED_BYTES = 128 * MEGABYTE
UNPACKED_RATIO = 200

# Rows that DuckDB cannot read from the file itself pass through the disk in pieces of this size.
CHUNK_BYTES = 64 * MEGABYTE
# Repeated ids are sought among this many at a time.
IDS_AT_ONCE = 2_000_000
DUCKDB_MEMORY = "400MB"
# A copy uses far less, but with a lower limit DuckDB copies a wide table on one thread.
COPY_MEMORY = "1200MB"


def unpacked_limit(packed_bytes: int) -> int:
    return UNPACKED_BYTES + UNPACKED_RATIO * packed_bytes
