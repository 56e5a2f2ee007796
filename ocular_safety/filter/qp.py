"""The nearest correction: minimise |x|^2 subject to a `Linearisation`."""

import numpy as np
import osqp
from scipy import sparse

from ocular_safety.arrays import Floats
from ocular_safety.filter.closed_forms import solve_closed_form
from ocular_safety.jit import bind
from ocular_safety.robots.kind import Linearisation

_MAX_ITERATIONS = 75  # what needs more is all but infeasible, and the gate ramps down instead
_SOLVED = int(osqp.SolverStatus.OSQP_SOLVED)


class CorrectionSolver:
    def __init__(self, problem: Linearisation, max_iterations: int = _MAX_ITERATIONS) -> None:
        variables, rows = problem.gradients.shape[0], problem.gradients.shape[1] - 1
        self._problem, self._solution = problem, np.zeros(variables)
        self.iterated = 0  # how many problems had no closed form
        self._entries = problem.gradients.reshape(-1)  # a view, in the matrix's own order
        solver = osqp.OSQP(algebra="builtin")
        solver.setup(
            P=sparse.identity(variables, format="csc"),
            q=np.zeros(variables),
            A=sparse.csc_matrix(np.vstack([np.ones((rows, variables)), np.eye(variables)])),
            l=-np.ones(rows + variables),
            u=np.ones(rows + variables),
            verbose=False,
            scaling=0,  # the rows come with unit length
            rho=3.0,
            rho_is_vec=False,
            adaptive_rho=False,  # it adapts by the clock, which makes runs differ
            warm_starting=False,  # so that an answer depends on its own problem alone
            eps_abs=1e-4,
            eps_rel=1e-4,
            check_dualgap=False,
            check_termination=5,
            max_iter=max_iterations,
        )
        # The Python wrapper's bookkeeping takes three times as long as the solve.
        self._osqp, self._info = solver._solver, solver._solver.info
        arrays = problem.gradients, problem.low, problem.high, self._solution
        self._solve_closed_form = bind(solve_closed_form, *arrays)

    def solve(self) -> Floats | None:
        """The solution for what the problem's arrays hold now, or None if none was found."""
        if self._solve_closed_form():
            return self._solution
        solution = self.iterate()
        return self._problem.feasible if solution is None else solution

    def iterate(self) -> Floats | None:
        """The same, by OSQP alone."""
        solver = self._osqp
        self.iterated += 1
        solver.update_data_vec(None, self._problem.low, self._problem.high)
        solver.update_data_mat(None, None, self._entries, None)
        solver.solve()
        return solver.solution.x if self._info.status_val == _SOLVED else None
