"""Laws on the line: any law of scipy.stats, and atoms, mixtures and restrictions of them."""

from lib.laws.adapt import LawLike, as_law, named_law
from lib.laws.atoms import Atoms
from lib.laws.build import mixture, point, restrict
from lib.laws.family import Family
from lib.laws.law import Law
from lib.laws.piece import Piece
