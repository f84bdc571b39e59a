web: secondbrain serve --host 0.0.0.0
