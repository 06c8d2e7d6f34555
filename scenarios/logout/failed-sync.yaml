version: 1
title: Logging out tries every dirty entry, and keeps those that fail
verifies: [logout.sync, logout.keeps, safe.no-lost-write]
steps:
  - login: uwb
  - save: { resource: ereignisse, level: request }
  - fault: { service: wahlvorbereitung, method: POST, latency: 1s, effect: { gateway: 503 } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - save: { resource: urnenwahlvorbereitung, level: request }
  - logout
  - wait: 3m
  - login: uwb
  - snapshot: after-logout
