"""From settings to a checked, wired and finished run. The operator and the command both come through here."""
