name: default
description: Clear media overrules any written source; weak media overrules none.
mode: enforce     # or shadow: decide and record, change nothing
sources: []       # every source has normal trust
on_error: raise   # or pass: record the call as unchecked and go on
