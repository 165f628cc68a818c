finds:
  - |
    request cluster ID mismatch (got c48f21d07be9a653 want 7a03be51c9d4e218)
  - |
    rafthttp: request sent was ignored (cluster ID mismatch: peer[5c1e90ab37d2f846]=c48f21d07be9a653, local=7a03be51c9d4e218)
leaves:
  - |
    restarting member 5c1e90ab37d2f846 in cluster 7a03be51c9d4e218 at commit index 22
