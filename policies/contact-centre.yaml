name: contact-centre
description: What the caller said outweighs what was typed about it afterwards.
extends: default

sources:
  # The caller has since confirmed it in writing.
  - {match: "*confirmation*", trust: authoritative, max_age: 7d}
  # Notes are typed in haste, by someone who is also listening.
  - {match: "*crm*", trust: low}
  - {match: "*note*", trust: low}

gate:
  sources_disagree: newest   # of two equally trusted notes, the later one counts

tests:
  - name: the call beats the CRM note
    media: {shows: $900, evidence: clear}
    passages: [{source: "tool:crm_lookup", says: $500}]
    expect: {outcome: media_wins, answer: $900, action: repair}
  - name: a written confirmation beats the call
    media: {shows: $900, evidence: overwhelming}
    passages: [{source: "tool:email_confirmation", says: $500, age: 1h}]
    expect: {outcome: text_wins, answer: $500}
  - name: a note that was corrected later is no conflict
    media: {shows: $900}
    passages: [{source: crm, says: $500, age: 2h}, {source: crm, says: $900, age: 1h}]
    expect: {outcome: agreed}
  - name: a bad line overrules nothing
    media: {shows: $900, evidence: weak}
    passages: [{source: crm, says: $500}]
    expect: {outcome: unresolved, action: annotate}
