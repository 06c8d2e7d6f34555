version: 1
title: A stopped worker forgets nothing, and stores the first save after it
verifies: [safe.crash, write.dirty, write.read-back]
steps:
  - include: ../_three-unsent.yaml
  - stop-worker
  - save: { resource: waehlerverzeichnis, level: request }
  - stop-worker
  - read: { resource: ereignisse, level: request }
  - stop-worker
  - network: online
  - wait: 1m
