"""Sampling models: the law of the data for each value of the parameter."""

from lib.models.base import Description, Model
from lib.models.conjugate import BetaKernel, GammaKernel, ParetoKernel
from lib.models.counts import PoissonRate, Proportion
from lib.models.iid import IID
from lib.models.normal import NormalEffect, NormalKernel, NormalMean
from lib.models.positive import ExponentialRate, UniformBound
from lib.models.sufficient import SufficientModel, require_all
