"""What an operator needs of a running installation: logs, monitoring, backups and retention."""
