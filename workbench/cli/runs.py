"""Commands that run flows."""

from workbench.cli.command import Commands

COMMANDS: Commands = {}
