"""Markov chains on the subsets of very many terms.

``gibbs`` redraws one block of terms at a time. ``blocks`` chooses the blocks, ``regressions`` fits
every subset of one, and ``tally`` makes the estimates.
"""
