; bench: say A robot cleans a house.
; bench: say move_to_room(x): go to room x, which must be connected to the room that the robot is in.
; bench: say clean_room(x): clean room x; the robot must be in it.
(define (domain cleaning)
  (:requirements :strips :typing)
  (:types room)
  (:predicates (robot-in ?room - room) (connected ?from ?to - room) (cleaned ?room - room))

  (:action move_to_room
    :parameters (?from ?to - room)
    :precondition (and (robot-in ?from) (connected ?from ?to))
    :effect (and (robot-in ?to) (not (robot-in ?from))))

  (:action clean_room
    :parameters (?room - room)
    :precondition (robot-in ?room)
    :effect (cleaned ?room)))
