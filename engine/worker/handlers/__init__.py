"""What the child process does for each kind of request."""
