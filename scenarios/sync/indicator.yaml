version: 1
title: A notice shows the background sync, and goes whether or not it succeeds
verifies: [sync.indicator]
cases:
  - { name: succeeds, then: pass }
  - { name: fails, then: { status: 500 } }
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: urnenwahlvorbereitung, method: POST, effect: { delay: 4s } }
  - fault: { name: maybe-last, resource: ereignisse, method: POST, effect: $then }
  - network: online
  - wait: 3m
