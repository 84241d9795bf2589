"""Tests that decide, after each observation, whether to take another."""

from lib.testing.sequential.bayes import BayesSequentialTest, bayes_sequential_test
from lib.testing.sequential.e_values import ConfidenceSequence, confidence_sequence, e_test
from lib.testing.sequential.rule import SequentialRun, SequentialTest
from lib.testing.sequential.wald import LikelihoodRatioTest, sprt
