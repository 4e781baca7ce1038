"""Object stores: S3, a local folder and memory, behind one protocol."""
