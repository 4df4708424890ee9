"""VCD and FST waveforms, sampled once a clock cycle."""
