// R compiles a package only if src/ itself holds a source file. Makevars lists the real ones.
