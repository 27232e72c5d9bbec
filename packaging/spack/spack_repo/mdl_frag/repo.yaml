repo:
  namespace: mdl_frag
  api: v2.0
