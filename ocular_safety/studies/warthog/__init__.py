"""The model, its adaptation and its calibration on real logs of a Clearpath Warthog."""
