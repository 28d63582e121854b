"""The front ends: the command line and the app. They gather input, call the workspace and draw."""
