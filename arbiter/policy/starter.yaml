name: my-policy
description: Say here what this policy is for.
extends: default
mode: enforce            # shadow decides and records, and changes nothing

# How far each written source is trusted: low, normal, high or authoritative. The first match
# wins. Sources are user, system, assistant, tool:NAME, or the name that your application gives.
sources:
  - {match: "tool:system_of_record", trust: authoritative, max_age: 1d}
  - {match: user, trust: low}

# Questions that are put to every request with such media.
checks:
  - id: door
    media: image
    question: Is the door open?
    holds: [sign_off]    # tools that may not run while this check is in conflict
    presumes: no         # nor if the photo shows otherwise and no text mentions it

on_conflict: repair      # or annotate, hold, block
on_unresolved: annotate  # or hold, block

# `arbiter policy test` runs these with no model. Evidence is weak, clear or overwhelming.
tests:
  - name: a clear photo beats the user's word
    check: door
    media: {shows: yes, evidence: clear}
    passages: [{source: user, says: no}]
    expect: {outcome: media_wins, answer: yes, holds: [sign_off]}
  - name: a fresh record beats the photo
    check: door
    media: {shows: yes, evidence: clear}
    passages: [{source: "tool:system_of_record", says: no, age: 2h}]
    expect: {outcome: text_wins, answer: no, holds: []}
