"""An analysis over every question and round. It stands above the analyses of one."""
