"""The audit log's pages. They lie here because `audit` is below accounts and permissions."""
