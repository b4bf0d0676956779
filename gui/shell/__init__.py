"""The main window, its menus and its settings. It joins the features."""
