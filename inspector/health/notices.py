from inspector.health.configuration import notices as notices
