FFLAGS = -O3

mixing: src/mixing.f90
	$(FC) $(FFLAGS) $< -o $@
