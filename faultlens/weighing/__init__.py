"""Which source makes each family of lines. One scorer weighs them all; docs/rules.md gives the method."""
