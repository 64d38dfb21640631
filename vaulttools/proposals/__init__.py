"""Operations, the queue, the branch, apply and undo. Only this package writes notes."""
