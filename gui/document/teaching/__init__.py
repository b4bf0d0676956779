"""Teaching the model a project's memories and confirmed segments."""
