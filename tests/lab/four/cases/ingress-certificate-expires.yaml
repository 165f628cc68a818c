- name: it expired at noon
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: default-ingress-cert, namespace: openshift-config-managed}
      data:
        ca-bundle.crt: |
          -----BEGIN CERTIFICATE-----
          MIIBaTCCAQ+gAwIBAgIBATAKBggqhkjOPQQDAjAdMRswGQYDVQQDDBIqLmFwcHMu
          ZXhhbXBsZS5jb20wHhcNMjMwNTAxMTIwMDAwWhcNMjQwNTAxMTIwMDAwWjAdMRsw
          GQYDVQQDDBIqLmFwcHMuZXhhbXBsZS5jb20wWTATBgcqhkjOPQIBBggqhkjOPQMB
          BwNCAASVRDdlZTYKVWL8XyvPQmTE6tu+MaQyniYH32+ZY3daM729v5Uav1rDbC9y
          A1H0Pcz2OsTjmLqNdWaHqNXd6LUTo0AwPjAdBgNVHREEFjAUghIqLmFwcHMuZXhh
          bXBsZS5jb20wHQYDVR0OBBYEFDFIcyYJy3WkxVA4352Ng4H2fL+zMAoGCCqGSM49
          BAMCA0gAMEUCIBTgBww4HDkjLSn0ikUx4YZtgLHAe3gb+EYYjH1ZvCTSAiEA2dfl
          k/nLaOGv+CKumepGXFUDjzdRmjuwJPxd7U/H3Lc=
          -----END CERTIFICATE-----
  finds: [critical configmap/openshift-config-managed/default-ingress-cert]
  says: [has expired]
- name: it has a day less than a month left
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: default-ingress-cert, namespace: openshift-config-managed}
      data:
        ca-bundle.crt: |
          -----BEGIN CERTIFICATE-----
          MIIBaTCCAQ+gAwIBAgIBATAKBggqhkjOPQQDAjAdMRswGQYDVQQDDBIqLmFwcHMu
          ZXhhbXBsZS5jb20wHhcNMjMwNTAxMTIwMDAwWhcNMjQwNTMxMTIwMDAwWjAdMRsw
          GQYDVQQDDBIqLmFwcHMuZXhhbXBsZS5jb20wWTATBgcqhkjOPQIBBggqhkjOPQMB
          BwNCAATf6m34aVltcb6HNbWFYcOgC3FiR8aprlwUiTo9gXJ2YEZAoPeywU1+A6Jg
          iMdz1Y22kiz//LDDTBAF4TN69Yu1o0AwPjAdBgNVHREEFjAUghIqLmFwcHMuZXhh
          bXBsZS5jb20wHQYDVR0OBBYEFEzfKZi+x7Ks2nWLrJtW9UKGkhTAMAoGCCqGSM49
          BAMCA0gAMEUCIDnssjKyKMYu+dBTjIO9HXARQTPWGx9d508vlOTnuqF+AiEA8Wvn
          E29xrdK2SGnbQiGi742lf2R0PtLyTi1gcD3pnmk=
          -----END CERTIFICATE-----
  finds: [warning configmap/openshift-config-managed/default-ingress-cert]
  says: [expires in 29 days]
- name: it has two months left
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: default-ingress-cert, namespace: openshift-config-managed}
      data:
        ca-bundle.crt: |
          -----BEGIN CERTIFICATE-----
          MIIBaTCCAQ+gAwIBAgIBATAKBggqhkjOPQQDAjAdMRswGQYDVQQDDBIqLmFwcHMu
          ZXhhbXBsZS5jb20wHhcNMjMwNTAxMTIwMDAwWhcNMjQwNzAxMTIwMDAwWjAdMRsw
          GQYDVQQDDBIqLmFwcHMuZXhhbXBsZS5jb20wWTATBgcqhkjOPQIBBggqhkjOPQMB
          BwNCAAQpCeWIItFvfuHdFTzJpuTtscY4cUQGYRDkPOg16HWUUsc/+ZP6mLYsCOHC
          gnpDTfvkx3XWCwFRK1sOGDkr3kqdo0AwPjAdBgNVHREEFjAUghIqLmFwcHMuZXhh
          bXBsZS5jb20wHQYDVR0OBBYEFM9Sk0RGXDwQeMquFD7YV4isLQrCMAoGCCqGSM49
          BAMCA0gAMEUCIAXL9gbKMt6VVpndhOoSGXTSWmdUM5Dpmay9L53VfFtuAiEAywA7
          GFqgDRYbdtk78ejt0NL8R8VZDYS3idR3Id0Gndg=
          -----END CERTIFICATE-----
