version: 1
title: A read that fails is answered from the store, or fails, and is never stored
verifies: [online-first.fallback, read.failure, safe.read-honest]
cases:
  - { name: "202", effect: { status: 202 } }
  - { name: "403", effect: { status: 403 } }
  - { name: "404", effect: { status: 404 } }
  - { name: "500", effect: { status: 500 } }
  - { name: "503", effect: { gateway: 503 } }
  - { name: reset, effect: reset }
  - { name: cut-body, effect: cut-body }
steps:
  - login: uwb
  - fault: { resource: awerte, effect: $effect }
  - fault: { name: maybe-first, resource: nachlieferungsbezirke, effect: $effect }
  - fault: { name: maybe-second, resource: unterbrechungsuhrzeit, effect: $effect }
  - read: { resource: awerte, level: request } # stored at login
  - read: { resource: nachlieferungsbezirke, level: request } # two that no login needs
  - read: { resource: unterbrechungsuhrzeit, level: request }
  - clear-faults
  - wait: 1m
  - read: { resource: nachlieferungsbezirke, level: request }
