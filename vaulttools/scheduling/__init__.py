"""Unattended work.

The system's scheduler only calls `memory jobs run NAME --if-due` several times an hour, and the job decides from
its own record whether it is due. So every scheduler catches up alike after sleep or a shutdown.
"""
