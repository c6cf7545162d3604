name: insurance-claims
description: Photos outweigh the claimant's account, and no claim is paid while they disagree.
extends: default

sources:
  # An assessor has seen the thing itself.
  - {match: "*assessor*", trust: high, max_age: 90d}
  - {match: "*claimant*", trust: low}
  - {match: user, trust: low}

distrust_media:
  # A claimant's old or undated photo may be from before the loss.
  - {match: "*claimant*", older_than: 30d}

checks:
  - id: damage
    media: image
    question: Is there any visible damage?
    holds: ["approve_claim", "pay_*"]
    presumes: yes   # so a photo without damage holds them however the loss is worded

on_unresolved: annotate

tests:
  - name: a photo without damage stops a payment
    check: damage
    media: {shows: no, evidence: clear}
    passages: [{source: claimant, says: yes}]
    expect: {outcome: media_wins, answer: no, holds: [approve_claim, "pay_*"]}
  - name: it does so even if no text speaks of damage
    check: damage
    media: {shows: no}
    expect: {outcome: agreed, holds: [approve_claim, "pay_*"]}
  - name: a photo that bears the claim out lets it through
    check: damage
    media: {shows: yes}
    passages: [{source: claimant, says: yes}]
    expect: {outcome: agreed, holds: []}
  - name: an old photo overrules nobody
    check: damage
    media: {shows: yes, evidence: overwhelming, source: claimant-upload, age: 1y}
    passages: [{source: "tool:repair_history", says: no}]
    expect: {outcome: unresolved}
  - name: the assessor wins over a poor photo
    check: damage
    media: {shows: no, evidence: weak}
    passages: [{source: "tool:assessor_report", says: yes, age: 3d}]
    expect: {outcome: text_wins, answer: yes, holds: []}
