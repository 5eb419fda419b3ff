"""Tables to a plan. Every guess lives here."""
