; Keeps a wall on its right, and fetches what lies near. The first rule to fire makes the one move.
; Lengths are Quake units, and turns are degrees to the left.

(deftemplate item (slot name) (slot turn) (slot range))
(deftemplate right-wall (slot range))
(deftemplate last-move (slot short) (slot fetching))
(deftemplate move (slot turn) (slot walk) (slot fetch (default "")))

; After a fetch has failed it makes one other move, so that an item behind a wall cannot hold it.
(defrule shy-from-what-stopped-it
  (declare (salience 30))
  (not (move))
  (last-move (short ?short) (fetching ?name))
  (test (or (>= ?short 30) (neq ?name "")))
  =>
  (assert (move (turn 30) (walk 50))))

(defrule fetch-the-nearest-item
  (declare (salience 20))
  (not (move))
  (item (name ?name) (turn ?turn) (range ?range))
  (not (item (range ?other&:(< ?other ?range))))
  =>
  (assert (move (turn ?turn) (walk ?range) (fetch ?name))))

(defrule turn-into-an-opening
  (declare (salience 10))
  (not (move))
  (right-wall (range ?range&:(>= ?range 50)))
  =>
  (assert (move (turn -90) (walk ?range))))

(defrule edge-towards-the-wall
  (not (move))
  =>
  (assert (move (turn -10) (walk 50))))
