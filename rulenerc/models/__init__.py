"""A tool-independent representation of trees and linear models, and their translation to a grammar."""
