version: 1
title: URLs that differ only in their last part have entries of their own
verifies: [store.key, write.read-back, sync.reconnect]
start: { time: "18:30", stage: closed }
steps:
  - login: uwb
  - network: offline
  - save: { resource: ergebnisse, stapel: 1, level: request }
  - save: { resource: ergebnisse, stapel: 2, level: request }
  - save: { resource: begruendung, stapel: 1, level: request }
  - read: { resource: ergebnisse, stapel: 1, level: request }
  - read: { resource: ergebnisse, stapel: 2, level: request }
  - network: online
  - wait: 1m
