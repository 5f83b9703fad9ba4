"""Ways of reading the database that all apps share."""
