version: 1
title: Entries go out in the order of their last save
verifies: [sync.order]
start: { time: "09:50" }
steps:
  - include: ../_three-unsent.yaml
  - wait-until: "10:01" # as text, 10:01 sorts before 9:50
  - save: { resource: wahlvorstand, level: request }
  - save: { resource: eroeffnungsuhrzeit, level: request } # from first to fifth
  - save: { resource: waehlerverzeichnis, level: request }
  - read: { resource: urnenwahlvorbereitung, level: request } # reading changes nothing
  - network: online
  - wait: 1m
