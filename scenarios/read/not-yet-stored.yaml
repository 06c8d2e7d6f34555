version: 1
title: What is not stored is fetched once and kept
verifies: [offline-first.miss, offline-first.hit]
steps:
  - login: uwb
  - read: { resource: nachlieferungsbezirke, level: request }
  - read: { resource: unterbrechungsuhrzeit, level: request } # 204
  - read: { resource: nachlieferungsbezirke, level: request }
  - read: { resource: unterbrechungsuhrzeit, level: request }
  - snapshot: fetched
