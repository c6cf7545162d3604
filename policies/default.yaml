name: default
description: Clear media overrules any written source; weak media overrules none.
mode: enforce            # or shadow: decide and record, change nothing
sources: []              # every source has normal trust
on_conflict: repair      # or annotate, hold, block
on_unresolved: annotate  # or hold, block
on_error: raise          # or pass: record the call as unchecked and go on

tests:
  - name: clear media overrules a note
    media: {shows: red, evidence: clear}
    passages: [{source: user, says: green}]
    expect: {outcome: media_wins, answer: red, action: repair}
  - name: weak media overrules nothing, and the doubt is flagged
    media: {shows: red, evidence: weak}
    passages: [{source: user, says: green}]
    expect: {outcome: unresolved, answer: green, action: annotate}
  - name: a true note is left alone
    media: {shows: red}
    passages: [{source: "tool:inventory", says: red}]
    expect: {outcome: agreed, action: pass}
