"""What one laptop may send, all far above real use. The body's size is `scanner.report.MAX_REPORT_BYTES`."""

MAX_NESTING = 32
MAX_NEW_CONFIGURATIONS_A_DAY = 60_000
