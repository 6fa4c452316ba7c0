"""Work that follows a user's indices or masks."""
