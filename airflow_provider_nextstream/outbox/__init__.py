"""What follows a run: relaying its events, holding its ledger against the bucket, and tidying up."""
