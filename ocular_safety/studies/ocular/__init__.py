"""The experiments of OCULAR (Marques and Berenson, arXiv 2605.13028)."""
