"""What do we tell the room?"""
