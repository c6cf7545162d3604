name: expenses
description: The receipt outweighs the claim, and a claim that it disputes is not paid.
extends: default

sources:
  # A card statement shows what was really charged, with the tip and the exchange rate.
  - {match: "*statement*", trust: high}
  # Whoever typed or extracted the record had only the receipt to go by.
  - {match: "*", trust: low}

on_unresolved: hold

tests:
  - name: the receipt beats the extracted record
    media: {shows: $63.40, evidence: clear}
    passages: [{source: "tool:extract", says: $93.40}]
    expect: {outcome: media_wins, answer: $63.40, action: repair}
  - name: a card statement that differs from the receipt waits for a person
    media: {shows: $63.40, evidence: clear}
    passages: [{source: "tool:card_statement", says: $73.40}]
    expect: {outcome: unresolved, action: hold}
  - name: a receipt that is hard to read overrules nothing, and the claim waits
    media: {shows: $63.40, evidence: weak}
    passages: [{source: user, says: $68.40}]
    expect: {outcome: unresolved, action: hold}
