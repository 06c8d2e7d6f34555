version: 1
title: Starting the notebook on the next day sends what is left
verifies: [sync.next-day, safe.no-lost-write]
start: { time: "21:00" }
steps:
  - include: ../_three-unsent.yaml
  - quit
  - next-day: "08:00"
  - network: { to: online, wait: false }
  - start
  - login: uwb
  - wait: 6m
