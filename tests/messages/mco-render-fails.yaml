finds:
  - |
    RenderDegraded=True : Failed to render configuration for pool worker: parsing Ignition config failed: unknown version
leaves:
  - |
    Generated machineconfig rendered-worker-2b from 7 configs
