"""The Lab workspace: training small models, and watching them learn."""
