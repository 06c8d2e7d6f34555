version: 1
title: A slow save ends after a newer one of the same thing
verifies: [safe.write-during-sync, safe.no-lost-write]
cases:
  - { name: new-fails, old: hold, latency: 0s, new: { status: 500 } }
  - { name: both-succeed, old: hold, latency: 0s, new: pass }
  - { name: old-fails, old: { status: 500 }, latency: 3s, new: pass }
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, times: 1, latency: $latency, effect: $old }
  - fault: { name: maybe-new-save, resource: ereignisse, method: POST, effect: $new }
  - save: { resource: ereignisse, level: request, wait: false }
  - save: { resource: ereignisse, level: request, wait: false }
  - release: all
  - wait: 1m
  - read: { resource: ereignisse, level: request }
